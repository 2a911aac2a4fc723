test_that("lists and arrays, from 0 to 1 or to 255, give the same map", {
  images <- generate_images()
  map <- som_images(images, c(4, 3), image_kinds)
  image_array <- aperm(simplify2array(images), c(4, 1, 2, 3))
  expect_named(map$recipe$encoder$maps, c("color", "gradient", "texture"))
  expect_same_map(som_images(image_array, c(4, 3), image_kinds), map)
  expect_identical(predict(map, 255 * image_array, "unit"), predict(map, type = "unit"))
  expect_identical(as.character(predict(map, generate_images(2, side = 17))), image_kinds)
  expect_identical(predict(map, images[[12]]), predict(map)[12])
  expect_length(predict(map, image_array[, , , 1]), 30)
  expect_length(predict(map, list()), 0)
  expect_identical(unserialize(serialize(map, NULL)), map)
  expect_false(anyNA(predict(som_images(array(0, c(2, 1, 1, 1))))))
  expect_somatlas_error(som_images(1000 * image_array), "Rescale them")
  expect_somatlas_error(som_images(image_array[, , 1, 1]), "must be file paths")
  expect_somatlas_error(som_images(aperm(image_array, c(1, 4, 2, 3))), "must be the last axis")
})

test_that("color features respond to color, and the other sets to orientation", {
  bars <- generate_images()[[1]][, , 1]
  images <- list(bars, t(bars), outer(bars, c(1, 0.5, 0)))
  features <- extract_image_features(images, "images")$features
  distances <- sapply(features, function(x) as.matrix(dist(x))[1, 2:3])
  expect_gt(distances[2, "color"], 5 * distances[1, "color"])
  expect_true(all(distances[1, -1] > 5 * distances[2, -1]))
})

test_that("files of mixed sizes and formats are read, and an unreadable one keeps its row", {
  skip_if_not_installed("png")
  skip_if_not_installed("jpeg")
  skip_if_not_installed("magick")
  directory <- withr::local_tempdir()
  files <- file.path(directory, c("a.png", "b.JPG", "c.png", "d.png", "e.png", "f.png", "g.txt"))
  png::writePNG(generate_images()[[1]], files[1])
  jpeg::writeJPEG(generate_images(side = 90)[[11]][1:70, , ], files[2])
  png::writePNG(matrix(1, 600, 5), files[3])
  png::writePNG(array(0, c(9, 9, 4)), files[4])
  for (file in files[c(5, 7)]) writeLines("no image", file)
  expect_warning(map <- som_images(files, c(2, 2)), "3 images.*e.png.*no such file.*does not end")
  expect_identical(is.na(predict(map)), stats::setNames(1:7 > 4, files))
  expect_identical(som_search(map, files[3], n = Inf)$id[1], files[4])
  expect_identical(predict(map, files[2]), predict(map)[2])
  expect_warning(expect_true(is.na(predict(map, files[5]))), "Could not read 1 image")
  expect_warning(expect_length(predict(som_images(directory)), 5), "e.png")
  expect_somatlas_error(som_images(files[5:6]), "None of `images` could be read")
  expect_somatlas_error(som_images(character()), "contains no image")
})

test_that("feedback finds unseen images of the same kind, by PicSOM's formula", {
  map <- som_images(generate_images(), c(4, 3), id = paste0("i", 1:30))
  expect_setequal(som_search(map, 11, integer(), 9)$row, 12:20)
  results <- som_search(map, c(1, 2), c(11, 21, 22), Inf)
  expect_identical(som_search(map, c("i1", "i2"), c("i11", "i21", "i22"), 99), results)
  expect_setequal(results$row, setdiff(1:30, c(1, 2, 11, 21, 22)))

  kernel <- exp(-as.matrix(dist(som_units(map)[c("x", "y")]))^2 / (2 * 0.5^2))
  fields <- sapply(c(map$rows$contents$units, list(predict(map))), function(unit) {
    rowMeans(kernel[unit, unit[1:2]]) - rowMeans(kernel[unit, unit[c(11, 21, 22)]])
  })
  expect_close(results$score, rowSums(fields)[results$row])
  expect_somatlas_error(som_search(map, NULL, 2), "at least one image")
  expect_somatlas_error(som_search(map, 31), "from 1 to 30")
  expect_somatlas_error(som_search(map, "i31"), "ids that the map does not")
  expect_somatlas_error(som_search(map, 1:2, 2), "Image 2 is in both")
})

test_that("the mosaic shows each unit's nearest image, in its original orientation", {
  images <- generate_images(side = 32)
  map <- som_images(images, c(4, 3))
  mosaic <- get_last_layer(som_scene(map), "raster")
  rows <- som_rows(map)
  nearest <- which.min(rows$.distance)
  expect_setequal(stats::na.omit(c(mosaic$id)), rows$.unit)
  expect_identical(
    mosaic$fill[which(mosaic$id == rows$.unit[nearest])],
    grDevices::rgb(matrix(images[[nearest]], ncol = 3))
  )
  expect_identical(som_scene(map, "images"), som_scene(map))
  expect_match(som_scene(map, relevant = 1:2)$subtitle, "2 relevant and 0 irrelevant")
  for (grid in test_grids[c("hex torus", "ring", "block")]) {
    expect_silent(with_test_device(plot(som_images(images[1:3], grid), relevant = 1)))
  }
})

test_that("ids of 16 digits stay distinct", {
  map <- som_images(generate_images(), c(3, 2), id = 1e15 + 1:30)
  expect_named(predict(map)[1:2], c("1000000000000001", "1000000000000002"))
})

test_that("a JPEG is turned upright as its EXIF orientation says", {
  skip_if_not_installed("jpeg")
  skip_if_not_installed("magick")
  upright <- outer(outer(32:1 / 32, 1:16 / 16), c(1, 0.5, 0.2))
  stored <- list(`6` = aperm(upright[, 16:1, ], c(2, 1, 3)), `3` = upright[32:1, 16:1, ])
  file <- withr::local_tempfile(fileext = ".jpg")
  for (orientation in names(stored)) {
    # An APP1 segment with a big-endian TIFF directory of one entry: tag 0x0112, of type SHORT.
    entry <- c(0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, as.integer(orientation), 0, 0)
    exif <- c(0xff, 0xe1, 0, 34, utf8ToInt("Exif"), 0, 0, 77, 77, 0, 42, 0, 0, 0, 8, 0, 1, entry)
    bytes <- jpeg::writeJPEG(stored[[orientation]], raw(), quality = 1)
    writeBin(append(bytes, as.raw(c(exif, 0, 0, 0, 0)), 2), file)
    expect_equal(read_image(file, "jpeg"), upright, tolerance = 0.05)
  }
})

test_that("`threads` reaches every search of som_images()", {
  # Any search that fell back on the option would reject its value.
  withr::local_options(somatlas.threads = "invalid")
  expect_s3_class(som_images(generate_images(), c(3, 2), threads = 1), "som_images")
})
