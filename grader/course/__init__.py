"""Running a class in a plain nbgrader course folder."""
