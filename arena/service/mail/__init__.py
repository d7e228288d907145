"""Mail. Any feature queues one by storing a `MailRow`, and the scheduler sends them."""
