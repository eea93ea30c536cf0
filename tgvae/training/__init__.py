"""The one trainer that every model shares."""
