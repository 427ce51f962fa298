"""A class tournament: from the export to the standings and the reports."""
