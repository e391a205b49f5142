package safefile

// WriteNew runs write on a file from CreateNew and commits it unless write fails. It returns the name that it got.
func WriteNew(path string, write func(*File) error) (string, error) {
	file, err := CreateNew(path)
	if err != nil {
		return "", err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return "", err
	}
	err = file.Commit()
	return file.Path(), err
}
