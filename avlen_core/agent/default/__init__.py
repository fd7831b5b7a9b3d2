"""The `default` preset: supervised perception, a metric map, and policies that read the map."""
