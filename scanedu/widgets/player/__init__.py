"""animation makes a player, and player.js puts the other scripts together around a view."""
