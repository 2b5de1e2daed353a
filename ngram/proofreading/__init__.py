"""The proofreader. `pipeline.py` joins its steps: analyse, propose, rank, and apply rules."""
