"""A text classifier that explains itself by attention over ontology labels."""
