"""Django's database backends, with what every connection must do whoever uses it."""
