"""What a table of arms can bear: its doubts, its ranges and its winner."""
