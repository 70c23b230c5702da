"""What a running test says, and where its traffic should go next. It plays no race."""
