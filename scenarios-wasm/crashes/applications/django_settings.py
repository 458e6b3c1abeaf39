"""Settings of the Django application. LOGGING is left at its default."""

import os

DEBUG = os.environ.get("DJANGO_DEBUG", "true") == "true"
SECRET_KEY = "crash-suite-only"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "django_application"
# Sets Content-Length, so a response is complete before any work that follows it.
MIDDLEWARE = ["django.middleware.common.CommonMiddleware"]
CELERY_BROKER_URL = os.environ["BROKER_URL"]
