template:
  bootstrap: 5

reference:
  - title: Fit
    contents: [som_fit, som_parts, som_grid, som_batch, som_online, som_transform, som_distance, som_reduce, som_compare]
  - title: Predict an outcome
    contents: [supervised, som_model, som_model_fit]
  - title: Train further
    contents: [som_continue, som_grow, som_lvq]
  - title: Inspect a map
    contents: [print.som_map, som_units, som_codes, som_umatrix, som_quality]
  - title: Cluster a map
    contents: [som_cluster, som_relabel, som_orient, som_stability]
  - title: Describe clusters
    contents: [som_profile, plot.som_profile, som_counts, som_transitions, som_explain]
  - title: Apply a map to new data
    contents: [predict.som_map, som_novelty, som_drift, plot.som_drift, som_impute]
  - title: Plot
    contents: [plot.som_map, autoplot.som_map, som_explore, somOutput, som_scene]
  - title: Rasters and weather patterns
    contents: [rasters]
  - title: Documents and images
    contents: [som_documents, som_keywords, som_images, som_search]
  - title: Sound
    contents: [som_spectra, som_transcribe, som_separate]
  - title: Other programs and packages
    contents: [som_read, som_read_data, as_som_map, as_kohonen, tidy.som_map, step_som]
  - title: Data and options
    contents: [countries, somatlas-package]

articles:
  - title: Using somatlas
    navbar: ~
    contents: [somatlas, kohonen, large-data]
  - title: Applications
    navbar: Applications
    contents:
      - articles/quality-of-life
      - articles/survey
      - articles/cytometry
      - articles/digits
      - articles/phonemes
      - articles/dissimilarities
      - articles/weather
      - articles/documents
      - articles/images
      - articles/cocktail-party
