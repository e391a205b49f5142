package device

// Suits reports whether memory with some room should be kept for a picture that needs so much of it.
func Suits(room, needed int) bool { return needed <= room && room <= 4*needed }

// Regrown returns the room for memory that replaces some which no longer Suits, or none. A window that has grown is
// likely to grow again in the next frame, and fresh memory is slow to come by.
func Regrown(room, needed int) int {
	if 0 < room && room < needed {
		return needed + needed/2
	}
	return needed
}
