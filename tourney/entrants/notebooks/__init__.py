"""From a notebook to the module that "Run all" would define."""
