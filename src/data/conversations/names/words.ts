const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Words in a speaker's label, or after a greeting, that name no person. */
export const NOT_NAMES: Set<string> = setOf(`
  student students pupil pupils learner learners child children kid kids tutor tutors teacher teachers instructor
  mentor coach user human assistant system model bot chatbot agent helper ai gpt chatgpt claude gemini speaker guest
  host participant parent mum mom dad multiple several unknown other all everyone everybody class group team room
  there again back friend friends buddy guys folks ss mr mrs ms mx miss sir madam dr prof professor jr sr she her hers
  him his they them ipad iphone phone laptop chromebook android galaxy macbook pc zoom teams math maths mathematics
  algebra geometry science the and of my not ok okay yes no sorry sure ready done stuck lost confused good fine right
  wrong here finished unsure one two three four five six seven eight nine ten`);

/** Names that are also words of a lesson. They are taken for names only where they are used as names. */
export const ALSO_WORDS: Set<string> = setOf(`
  will may mark bill pat sue rob drew chase grant skip chip buck penny nick don hope grace joy faith harmony destiny
  honor justice melody chance earnest frank rich young long short little small best love king prince major page price
  cash day april june august summer autumn winter dawn rain sky star sunny river brook brooks lane hill hall wood woods
  stone field fields park parks bell banks rose lily daisy violet ivy olive holly hazel amber ruby pearl jade crystal
  ginger cherry berry apple candy rice fox wolf lamb bird fish brown green white black gray grey cook baker carter
  hunter mason miles art guy ray max min sum tan sin cos sec log lim mod pi mu nu xi chi phi rho eta tau delta alpha
  beta theta sigma line cone ton an do so he to go be me we us it in on or as at by up hi ha oh ma can man has had
  her his how you son sun win hang song sing ever even true north south east west de la le di da du el al van von
  der bin ibn`);

/** One word stands for one word, so that counts stay as they were. None is a word of a lesson. */
export const STAND_INS: string[] = [
  ...setOf(`Adair Akira Alexi Amari Ansel Arden Ariel Ashby Avery Blair Bryn Caelan Carys Corin Dakota Darcy Devon Eden
  Ellis Emery Emlyn Farah Finley Haru Hollis Idris Imani Indra Jalen Jules Kamari Keahi Keegan Kendal Kiran Leith Linden
  Logan Luca Marlow Mika Navi Neri Niko Noor Oakley Orin Peyton Quinn Reese Remy Rowan Sasha Shay Shiloh Soren Tatum
  Teagan Tobin Umi Vesna Wynn Yael Zuri`),
];
