exports_files(["run_unittest.py"])
