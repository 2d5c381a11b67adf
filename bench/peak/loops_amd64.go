package main

var loops = map[string]map[string]loop{
	"avx2":   {"loads": loads256, "stores": stores256, "multiply_adds": multiplyAdds256},
	"avx512": {"loads": loads512, "stores": stores512, "multiply_adds": multiplyAdds512},
}

func loads256(buffer *float64, repeats int)
func stores256(buffer *float64, repeats int)
func multiplyAdds256(buffer *float64, repeats int)
func loads512(buffer *float64, repeats int)
func stores512(buffer *float64, repeats int)
func multiplyAdds512(buffer *float64, repeats int)
