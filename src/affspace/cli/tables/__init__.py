"""Tables in and out, as streams of Arrow batches. Only a command that reads one imports this."""
