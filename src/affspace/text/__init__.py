"""The sentic computing engine: polarity, emotions, aspects and categories of English text."""
