"""The ready upgrade steps, which `gamestate.upgrades` exports. They rewrite the storage itself."""
