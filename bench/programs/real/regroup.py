"""Regroups a JSON export by city, with the dearest orders first."""
import collections
import json

with open("orders.json") as file:
    orders = json.load(file)
cities = collections.defaultdict(list)
for order in sorted(orders, key=lambda order: -order["cents"]):
    cities[order.pop("city")].append(order)
print(json.dumps(cities))
