"""Fixed limits on input. Sizes are bytes of UTF-8."""

KIB = 1024
MIB = 1024 * KIB

TEXT = 16 * KIB
EVIDENCE = 64 * KIB
KEY = 512
LABEL = 512  # a scope, name, tag, category or title
REASON = 4 * KIB
QUERY = 2 * KIB
METADATA = 16 * KIB
METADATA_LEVELS = 8
LIST_ITEMS = 64
BATCH = 1000
DOCUMENT = 5 * MIB
DOCUMENT_SENTENCES = 100_000
REQUEST = 16 * MIB
CITED = REQUEST  # of the sentences that a batch cites: what it could have sent as evidence
PAGE = 500
RIVALS_SHOWN = 20  # in a verdict, a reservation or a review
RIVALS_SIZE = 64 * KIB  # of those together, in the API
RECEIPT_PROOFS = 32  # a quote of more sentences has proofs for its first and last only
JUDGING_SECONDS = 20  # after which a request starts no further work for the models
BATCH_SECONDS = 480  # the same for a batch, unless its caller prefers less
TTL_SECONDS = 100 * 365 * 86_400
