"""Finds text through a server: python serving/client.py localhost:8500 PICTURE..."""

import sys

import fcn_text

detector = fcn_text.Detector("fast", server=fcn_text.Server(sys.argv[1], timeout=10))
for found in detector.detect_many(sys.argv[2:], on_error=print):
    print(f"{found.source}: {len(found)} boxes, from version {found.version}")
