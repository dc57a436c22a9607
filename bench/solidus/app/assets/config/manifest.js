// Sprockets does not start without this file.
