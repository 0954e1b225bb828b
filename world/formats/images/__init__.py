"""Pictures as maps: floor plans, sketches, tracks and SLAM maps.

`reader` runs the steps in order. `pixels` decodes the file, `background` decides which colour is the floor
(the paper), `thresholding` finds what differs from it (the ink), and `interior` finds where runs may start.
"""
