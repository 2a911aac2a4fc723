name: SOM report
description: Maps the rows of any data frame, groups them, and says what sets each group apart.
create_dir: false
