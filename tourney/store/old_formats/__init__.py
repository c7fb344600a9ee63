"""What it takes to open the folders of earlier formats, and to go on with them."""
