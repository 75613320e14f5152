"""Recipes: TOML files that say how a model is made. `built_in/` has the package's own."""
