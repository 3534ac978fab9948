"""What all of server/ shares: settings, errors, logs, sockets and text helpers."""
