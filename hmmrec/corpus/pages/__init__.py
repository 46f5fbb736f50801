"""Pages: their XML, their images, and the lines that are cut from them."""
