"""AffectiveSpace: the Hourglass of Emotions, building, queries and the model file."""
