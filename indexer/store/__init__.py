"""The collection folder, and its copy in Elasticsearch."""
