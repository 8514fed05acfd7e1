"""What a course needs besides the chapters.

homework writes a notebook, after cutting and proofs. marking runs returned ones, each in a session that is listening.
portable puts the package into a notebook.
quiz asks the questions in quizzes/. cards and paper are for revision. Their scripts are in static/.
"""
