"""Device drivers: vendor protocol in, SI units out."""
