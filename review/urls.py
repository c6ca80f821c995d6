"""The console's addresses."""

from django.urls import include, path

from review.oversight import reads
from review.views import bulk, memories, queue, reviews, searching, teamwork

urlpatterns = [
    path("", include("review.account_urls")),
    path("queue/", queue.listed, name="queue"),
    path("queue/count/", queue.open_count, name="open-count"),
    path("queue/counts/", queue.counts, name="queue-counts"),
    path("queue/next/", queue.take_next, name="next-review"),
    path("queue/like/", bulk.groups, name="like-reviews"),
    path("queue/bulk/select/", bulk.select, name="bulk-select"),
    path("queue/bulk/past/", bulk.past, name="bulk-decisions"),
    path("queue/bulk/", bulk.decide, name="bulk"),
    path("queue/bulk/undo/", bulk.take_back, name="bulk-undo"),
    path("reviews/<id>/", reviews.show, name="review"),
    path("reviews/<id>/watch/", reviews.watch, name="review-watch"),
    path("reviews/<id>/take-over/", reviews.take_over, name="review-take-over"),
    path("reviews/<id>/comments/", teamwork.comments, name="review-comments"),
    path("reviews/<id>/assign/", teamwork.assign, name="review-assign"),
    path("reviews/<id>/undo/", reviews.take_back, name="review-undo"),
    path("memories/", memories.listed, name="memories"),
    path("memories/history/", memories.key_history, name="key-history"),
    path("memories/<id>/", memories.show, name="memory"),
    path("documents/<id>/", memories.document, name="document"),
    path("search/<name>/", searching.search, name="search"),
    path("reads/", reads.listed, name="reads"),
    path("", include("review.learning.urls")),
    path("", include("review.oversight.privacy_urls")),
    path("", include("review.oversight.urls")),
]
