"""Do two columns of scores agree, and if not, why not?"""
