"""Pieces that several agents share. They are not part of the public interface."""
