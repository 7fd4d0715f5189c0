"""Segment raw text into sentences, windows, quotations and speaker turns, with offsets into the original text."""
