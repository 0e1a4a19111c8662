"""The compiled modules, built from src/."""
