format: 1
floor: 0
node: [0.5, 7.5]
sources:
- category: toilet
  position: [17.303, 14.6, 0.364]
  size: [0.403, 0.693, 0.729]
- category: sink
  position: [15.924, 14.678, 0.615]
  size: [0.584, 0.537, 1.23]
- category: shower
  position: [16.669, 12.611, 1.162]
  size: [0.88, 0.938, 2.324]
- category: washing_machine
  position: [17.63, 6.295, 0.445]
  size: [0.648, 0.679, 0.891]
- category: vacuum
  position: [15.831, 4.269, 0.596]
  size: [0.355, 0.326, 1.192]
- category: sink
  position: [13.366, 6.644, 0.591]
  size: [0.551, 0.498, 1.181]
- category: toilet
  position: [14.426, 11.191, 0.45]
  size: [0.727, 0.482, 0.901]
- category: sink
  position: [14.334, 9.931, 0.579]
  size: [0.543, 0.836, 1.158]
- category: shower
  position: [16.651, 8.501, 1.014]
  size: [1.011, 0.814, 2.028]
- category: window
  position: [17.87, 10.567, 1.448]
  size: [0.167, 1.405, 1.227]
- category: computer
  position: [7.408, 0.327, 0.601]
  size: [1.326, 0.599, 1.202]
- category: window
  position: [6.225, 0.826, 1.394]
  size: [0.157, 1.457, 1.182]
- category: person
  position: [6.952, 2.036, 0.809]
  size: [0.71, 0.279, 1.617]
- category: bed
  position: [1.066, 12.326, 0.502]
  size: [1.965, 1.421, 1.004]
- category: window
  position: [1.822, 14.879, 1.334]
  size: [1.389, 0.135, 1.131]
- category: person
  position: [1.18, 9.675, 0.921]
  size: [0.591, 0.3, 1.842]
- category: pet
  position: [0.702, 14.334, 0.355]
  size: [0.276, 0.86, 0.709]
- category: bed
  position: [7.122, 4.961, 0.508]
  size: [1.95, 1.382, 1.017]
- category: computer
  position: [10.189, 3.326, 0.632]
  size: [1.168, 0.684, 1.265]
- category: tv
  position: [7.308, 14.736, 0.704]
  size: [1.149, 0.422, 1.407]
- category: fireplace
  position: [4.025, 8.329, 1.003]
  size: [1.358, 0.47, 2.006]
- category: pet
  position: [6.743, 11.192, 0.346]
  size: [0.923, 0.278, 0.692]
- category: stove
  position: [9.032, 14.665, 1.139]
  size: [0.696, 0.564, 2.277]
- category: sink
  position: [12.393, 14.686, 0.517]
  size: [0.646, 0.522, 1.033]
- category: fridge
  position: [10.254, 14.582, 0.826]
  size: [0.775, 0.73, 1.652]
- category: table
  position: [11.653, 12.585, 0.395]
  size: [1.006, 1.117, 0.79]
- category: washing_machine
  position: [8.489, 11.672, 0.422]
  size: [0.657, 0.582, 0.845]
- category: clock
  position: [13.392, 14.869, 1.555]
  size: [0.604, 0.155, 0.567]
- category: door
  position: [0.177, 7.496, 1.136]
  size: [0.187, 0.955, 2.272]
- category: clock
  position: [2.949, 7.899, 1.695]
  size: [0.663, 0.15, 0.618]
- category: door
  position: [12.862, 2.423, 0.943]
  size: [0.171, 0.963, 1.887]
