"""From a course site's export to one strategy for each student. No student's code runs here."""
