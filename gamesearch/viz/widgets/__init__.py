"""Live views: what the kernel does when a reader steps, clicks or types."""
