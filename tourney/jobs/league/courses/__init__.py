"""From a course site's export to its students. No student's code runs here."""
