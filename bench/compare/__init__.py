"""The comparison that scripts/bench runs: kvlease, Redisson, rueidislock and a bare socket on one server."""
