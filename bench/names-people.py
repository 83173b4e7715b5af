"""Prints invented people for names.js. Needs Faker."""
import json

from faker import Faker

Faker.seed(1)
LOCALES = {"en_US": 600, "en_GB": 200, "es_MX": 200, "en_IN": 200, "de_DE": 100, "fr_FR": 100, "en_NZ": 100}
fakers = [faker for locale, count in LOCALES.items() for faker in [Faker(locale)] * count]
print(json.dumps([dict(first=f.first_name(), last=f.last_name(), email=f.email(), phone=f.phone_number()) for f in fakers]))
