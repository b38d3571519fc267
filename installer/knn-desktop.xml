<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-knn-project">
    <comment>kNN Desktop project or lesson</comment>
    <sub-class-of type="application/zip"/>
    <icon name="knn-desktop"/>
    <glob pattern="*.knn"/>
    <glob pattern="*.knnlesson"/>
  </mime-type>
</mime-info>
