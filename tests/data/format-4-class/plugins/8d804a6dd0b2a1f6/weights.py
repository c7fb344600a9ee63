def weight(tile):
    return tile.points
