"""Facts about English that hold for any text: its words, their forms, and their errors."""
