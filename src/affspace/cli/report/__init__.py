"""The HTML report: `tally` counts, `quotes` highlights, and `page` fills the template."""
