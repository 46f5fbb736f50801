"""From video to one vector a clip, through an 18-layer 3D-ResNet."""
