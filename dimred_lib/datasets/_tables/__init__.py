"""The implementation of ``load_table``, ``split_table`` and ``save_table``.

``reader`` runs four stages: ``delimited`` or ``excel`` splits a file into rows of strings,
``structure`` locates the header and the data rows, ``numeric`` converts each column, and
``summaries`` finds totals. Whatever is skipped or changed is reported in a shared list, `notes`.
"""
