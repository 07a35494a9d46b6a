"""What all plugins share: options, discovery and settings."""
