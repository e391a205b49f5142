package picture

import (
	"errors"
	"io"
)

const maxJPEGSide = 65500

func startJPEG(io.Writer, header) (Encoder, error) { return nil, errors.ErrUnsupported }
func startEXR(io.Writer, header) (Encoder, error)  { return nil, errors.ErrUnsupported }
