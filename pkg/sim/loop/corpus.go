package loop

import "strings"

// Changing these texts changes what runs inject, so that older ones no longer resume.

// neutralParagraphs are encyclopaedic and off the topic of any likely prompt.
var neutralParagraphs = []string{
	"Basalt is a dark volcanic rock that forms when lava low in silica cools quickly. It makes up most of the ocean floor. Thick flows shrink as they cool and often crack into columns with five or six sides. Crushed basalt is used in road beds, in concrete and as ballast under railway track.",
	"A canal lock moves boats between stretches of water at different heights. The chamber has a gate at each end, and sluices let water in from above or out below. No pump is needed, since gravity does the work. Every passage sends one chamber of water downhill, so the summit needs a steady supply.",
	"Flax is grown in cool climates for its fibre and its seed. The stems are pulled rather than cut, then soaked until the woody core loosens from the long outer strands. These are combed, spun and woven into linen. The seed is pressed for an oil that hardens in air and is used in paint and putty.",
	"The metre is the base unit of length in the metric system. It was first defined as a fraction of the distance from the equator to the pole, and later by two marks on a metal bar. It is now fixed by the speed of light, so a suitably equipped laboratory can reproduce it without any reference object.",
	"Lichens consist of a fungus living with an alga or a bacterium that can photosynthesise. They grow on bark, stone and bare soil, often by less than a millimetre a year. Because they take in water and minerals straight from the air, surveys of lichen species are used to map pollution around towns.",
	"Tides are the regular rise and fall of the sea, caused mainly by the gravity of the moon. Most coasts have two high waters a day, each about fifty minutes later than on the day before. The range is greatest near new and full moon. Harbour offices publish tables of times and heights a year ahead.",
	"Window glass is made by melting sand, soda and limestone in a furnace. The melt is poured on a bath of liquid tin, where it spreads into a flat ribbon of even thickness. The ribbon is cooled slowly to relieve stress and then cut into sheets. A trace of iron gives the edges their green colour.",
	"A contour line on a map joins points of equal height above sea level. Lines that lie close together mark a steep slope, and lines far apart a gentle one. Where they cross a valley they bend upstream. The interval between lines is constant on one sheet and is printed in the margin beside the scale.",
}

// loremWords carry no feeling and no theme.
var loremWords = strings.Fields(`
	angle area axis barrel basket batch beam bench board bolt border bracket brick bucket cable
	carton centre chalk channel circle column copper corner cotton counter crate cube curve degree dial
	drawer edge fabric folder frame funnel gravel grid handle hinge index label ladder layer length
	lever margin marker metal number oval packet panel paper pattern pebble pencil pipe plank plate
	ratio ribbon rivet row ruler sample section shelf socket spool square surface tile tray volume`)
