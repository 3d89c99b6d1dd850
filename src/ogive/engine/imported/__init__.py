"""`ogive import`: ties replies that were made elsewhere to their cases, grades them and stores them."""
